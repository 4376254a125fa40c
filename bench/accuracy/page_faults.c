/* page-faults: a probe that has to be measured as a program, whose kernel time is left out.
 *
 * It faults 20,000 times, with 3,000 cycles of multiplications between faults. */
#include "kernel.h"

#include <err.h>
#include <sys/mman.h>

enum { PAGE = 4096, PAGES = 20000, MULTIPLICATIONS = 1000 };

int main(void)
{
    char *memory = mmap(NULL, (size_t)PAGE * PAGES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(1, "no memory for the probe");
    uint64_t product = 3;
    for (size_t page = 0; page < PAGES; page++) {
        memory[page * PAGE] = 1;
        for (int step = 0; step < MULTIPLICATIONS; step++)
            product = opaque(product * product);
    }
    return 0;
}
