/* Atomic output. */
#include <criterion/criterion.h>
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/leftovers.h"
#include "lib/base/output.h"
#include "tests/support/profiles.h"

static char folder[] = "/tmp/cflame-output-XXXXXX";

static void enter_new_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    umask(022);
}

static int count_files(bool remove)
{
    DIR *listing = opendir(".");
    if (!listing)
        abort();
    int count = 0;
    for (struct dirent *entry; (entry = readdir(listing));) {
        count += entry->d_type != DT_DIR;
        if (remove)
            unlink(entry->d_name);
    }
    closedir(listing);
    return count;
}

static void remove_folder(void)
{
    count_files(true);
    rmdir(folder);
}

TestSuite(output, .init = enter_new_folder, .fini = remove_folder);

static struct error *save(const char *path, const char *text, mode_t mode)
{
    struct output output;
    TRY(output_open(&output, path, mode));
    output_write(&output, slice_of(text));
    return output_commit(&output);
}

static void expect_contents(const char *path, const char *expected, mode_t mode)
{
    char text[64] = "";
    FILE *file = fopen(path, "r");
    cr_assert(file && fgets(text, sizeof text, file));
    fclose(file);
    cr_assert_str_eq(text, expected);
    struct stat status;
    cr_assert(stat(path, &status) == 0 && (status.st_mode & 0777) == mode);
}

Test(output, the_old_file_stands_until_the_commit)
{
    expect_success(save("graph", "old", 0666));
    struct output output;
    expect_success(output_open(&output, "graph", 0666));
    output_write(&output, SLICE("new"));
    output_flush(&output);
    expect_contents("graph", "old", 0644);
    expect_success(output_commit(&output));
    expect_contents("graph", "new", 0644);
    cr_assert_eq(count_files(false), 1);
}

Test(output, a_failed_write_keeps_the_old_file_and_leaves_nothing_else)
{
    expect_success(save("graph", "old", 0666));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    struct error *error = save("graph", "longer than the limit", 0666);
    setrlimit(RLIMIT_FSIZE, &before);

    expect_failure(error, strerror(EFBIG));
    expect_contents("graph", "old", 0644);
    cr_assert_eq(count_files(false), 1);
}

Test(output, a_link_and_the_old_mode_survive)
{
    cr_assert_eq(symlink("real", "link"), 0);
    expect_success(save("link", "first", 0666));
    chmod("real", 0640);
    expect_success(save("link", "second", 0666));
    expect_contents("real", "second", 0640);
}

Test(output, a_private_file_is_private_even_over_a_public_one)
{
    expect_success(save("raw", "old", 0666));
    expect_success(save("raw", "secret", 0600));
    expect_contents("raw", "secret", 0600);
}

Test(output, checking_names_the_cause_and_leaves_nothing)
{
    expect_success(output_check("graph"));
    expect_failure(output_check("absent/graph"), "cannot write absent/graph: No such file");
    expect_failure(output_check("."), "Is a directory");
    cr_assert_eq(count_files(false), 0);
}

Test(output, a_dying_program_can_remove_unfinished_files)
{
    struct output output;
    expect_success(output_open(&output, "graph", 0666));
    cr_assert_eq(count_files(false), 1);
    leftovers_remove_all();
    cr_assert_eq(count_files(false), 0);
    output_discard(&output);
}
