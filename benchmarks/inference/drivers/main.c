/* Times the generated C code. Usage: POINTS CHECKED SECONDS */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define POLICY_DECLARATIONS_ONLY
#include "policy.c"

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 4 ? fopen(argv[1], "rb") : NULL;
    if (!file || fseek(file, 0, SEEK_END))
        return 2;
    const size_t size = POLICY_INPUTS * sizeof(double), count = (size_t)ftell(file) / size;
    double *points = malloc(count * size), *answers = malloc(count * sizeof(double));
    rewind(file);
    if (!points || !answers || fread(points, size, count, file) != count)
        return 2;
    double best = INFINITY, end = now() + atof(argv[3]);
    do {
        const double start = now();
        for (size_t i = 0; i < count; i++)
            answers[i] = policy_evaluate(points + i * POLICY_INPUTS).ANSWER;
        best = fmin(best, now() - start);
    } while (now() < end);
    printf("tree in C\t%g", 1e9 * best / (double)count);
    for (int i = 0; i < atoi(argv[2]); i++)
        printf("\t%.17g", answers[i]);
    puts("");
    return 0;
}
