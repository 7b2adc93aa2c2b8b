/* LeakSanitizer calls these, if it is linked. Fontconfig, which cairo draws text with, keeps its configuration until
 * the process ends, behind offsets that do not look like pointers. D-Bus, which SDL starts, leaves its own. */
#define FOR_THE_SANITIZER __attribute__((visibility("default")))

FOR_THE_SANITIZER const char *__lsan_default_suppressions(void);
FOR_THE_SANITIZER const char *__lsan_default_options(void);

const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig\nleak:libdbus\n";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
