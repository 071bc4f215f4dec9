#ifndef COSEAL_EXPECT_H
#define COSEAL_EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(actual, wanted) expect((unsigned long)(actual), (unsigned long)(wanted), #actual, __LINE__)
#define OK(call) EXPECT(call, CKR_OK)

static inline void expect(unsigned long actual, unsigned long wanted, const char *what, int line) {
    if (actual != wanted) {
        (void)fprintf(stderr, "line %d: %s is 0x%lx, not 0x%lx\n", line, what, actual, wanted);
        abort();
    }
}

#endif
