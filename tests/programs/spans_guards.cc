// Spans in C++: an exception ends them, and temporaries can be arguments.
#include <string>

#include "lib/cflame/cflame.h"

static void fail()
{
    CFLAME_SCOPE(__func__);
    throw 1;
}

int main()
{
    cflame_spans_start("out", nullptr);
    CFLAME_SCOPE("main");
    try {
        fail();
    } catch (int) {
        CFLAME_SCOPE("catch");
        CFLAME_INSTANT("caught", std::string(40, 'x').c_str(), "again");
        CFLAME_INSTANT("bare");
    }
}
