/* Stands in for libFuzzer's main: gives the target each file that is named. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(int argc, char **argv)
{
    FUZZ_REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        struct stat facts = {0};
        FILE *file = fopen(argv[i], "rb");
        if (!file || fstat(fileno(file), &facts) != 0)
            abort();
        size_t count = (size_t)facts.st_size;
        uint8_t *bytes = malloc(count > 0 ? count : 1);
        if (!bytes || fread(bytes, 1, count, file) != count)
            abort();
        fclose(file);
        LLVMFuzzerTestOneInput(bytes, count);
        free(bytes);
    }
    return 0;
}
