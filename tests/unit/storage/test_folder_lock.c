#include "storage/folder_lock.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static const char FOLDER[] = "held";
static const struct timespec LONG_AGO[2] = {{.tv_sec = 1}, {.tv_sec = 1}};

/* Starts a process that holds the lock for a while, and fails if another is inside too. */
static void start_holder(double stale_seconds, useconds_t microseconds)
{
    if (fork() != 0)
        return;
    ibc_folder_lock *lock = NULL;
    bool alone =
        ibc_folder_lock_take(FOLDER, stale_seconds, &lock) == IBC_OK && mkdir("inside", 0777) == 0;
    usleep(microseconds);
    alone = alone && ibc_folder_lock_is_kept(lock) && rmdir("inside") == 0;
    ibc_folder_lock_release(lock);
    _exit(!alone);
}

static void assert_all_were_alone(void)
{
    for (int outcome = -1; wait(&outcome) > 0;)
        assert_int_equal(outcome, 0);
    assert_int_equal(access(FOLDER, F_OK), -1);
}

static void of_many_that_find_it_abandoned_one_at_a_time_gets_it(void **state)
{
    (void)state;
    for (int round = 0; round < 6; round++) {
        assert_int_equal(mkdir(FOLDER, 0777), 0);
        if (round > 0) /* version 1.0 left only the folder */
            assert_int_equal(close(creat("held/dead", 0666)), 0);
        assert_int_equal(utimensat(AT_FDCWD, round > 0 ? "held/dead" : FOLDER, LONG_AGO, 0), 0);
        for (int i = 0; i < 8; i++)
            start_holder(600, 1000);
        assert_all_were_alone();
    }
}

static void a_slow_holder_keeps_it(void **state)
{
    (void)state;
    start_holder(1.5, 2000000);
    while (access("inside", F_OK) != 0)
        usleep(1000);
    start_holder(1.5, 0);
    assert_all_were_alone();
}

static void a_holder_that_stood_still_learns_that_it_lost_it(void **state)
{
    (void)state;
    ibc_folder_lock *lock = NULL;
    pid_t child = fork();
    if (child == 0) {
        bool taken = ibc_folder_lock_take(FOLDER, 0.1, &lock) == IBC_OK;
        raise(SIGSTOP);
        bool kept = !taken || ibc_folder_lock_is_kept(lock);
        ibc_folder_lock_release(lock);
        _exit(kept);
    }
    int outcome = -1;
    assert_int_equal(waitpid(child, &outcome, WUNTRACED), child);
    assert_int_equal(ibc_folder_lock_take(FOLDER, 0.1, &lock), IBC_OK);
    kill(child, SIGCONT);
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
    assert_true(ibc_folder_lock_is_kept(lock));
    ibc_folder_lock_release(lock);
    assert_int_equal(access(FOLDER, F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_many_that_find_it_abandoned_one_at_a_time_gets_it),
        cmocka_unit_test(a_slow_holder_keeps_it),
        cmocka_unit_test(a_holder_that_stood_still_learns_that_it_lost_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
