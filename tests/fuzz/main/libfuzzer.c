/* libFuzzer's way in. The environment's FUZZ_TARGET names the target. */
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fuzz_target *target;
    target = target ?: fuzz_start(getenv("FUZZ_TARGET") ?: "");
    struct buffer outcome = fuzz_run(target, (struct slice){(const char *)data, size});
    buffer_deinit(&outcome);
    return 0;
}
