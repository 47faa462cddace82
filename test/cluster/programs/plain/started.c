// Says when it started, and does nothing else: the floor of any launcher's start-up time.
#include "clock.h"

#include <stdio.h>

int main(void) {
    printf("ok at=%.1f\n", now_ms());
    return 0;
}
