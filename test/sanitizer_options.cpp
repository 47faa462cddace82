// Linked into the programs of a sanitized test build. The settings cannot travel as variables, because the
// helpers do not inherit a test's environment; and nobody reads their standard error, so reports go to files.

#define REPORT_TO_FILE "log_path=/run/cluster/reports/report:log_exe_name=1"

extern "C" {

const char* __asan_default_options() {
    return REPORT_TO_FILE ":detect_stack_use_after_return=1";
}

const char* __ubsan_default_options() {
    return REPORT_TO_FILE ":print_stacktrace=1:halt_on_error=1";
}

const char* __tsan_default_options() {
    return REPORT_TO_FILE ":ignore_noninstrumented_modules=1:atexit_sleep_ms=0";
}

const char* __lsan_default_options() {
    return "print_suppressions=0";
}

/// What these libraries allocate for themselves and keep until exit.
const char* __lsan_default_suppressions() {
    return "leak:libpmix.so\nleak:libslurm.so\n";
}
}
