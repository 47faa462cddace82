#pragma once

#include <stdio.h>
#include <stdlib.h>

/// Ends the program with status 1, and a line that names the condition, unless it is true.
#define REQUIRE(condition)                                                                                   \
    ((condition) ? (void)0                                                                                   \
                 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), exit(1)))
