/* fuzz-replay TARGET FILE...: prints the outcome of each input, with no need for libFuzzer. */
#include <fcntl.h>

#include "lib/symbols/files.h"
#include "tests/fuzz/target.h"

int main(int count, char **arguments)
{
    fuzz_target *target = fuzz_start(count > 1 ? arguments[1] : "");
    for (int i = 2; i < count; i++) {
        struct buffer input = {0};
        MUST(file_read_and_close(open(arguments[i], O_RDONLY | O_CLOEXEC), &input));
        struct buffer outcome = fuzz_run(target, buffer_slice(&input));
        fwrite(buffer_string(&outcome), 1, outcome.size, stdout);
        buffer_deinit(&outcome);
        buffer_deinit(&input);
    }
    return 0;
}
