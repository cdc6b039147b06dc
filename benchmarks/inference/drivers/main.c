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
    const size_t checked = (size_t)atoi(argv[2]), stretches = count / checked;
    double *best = calloc(stretches, sizeof(double));
    rewind(file);
    if (!points || !answers || !best || fread(points, size, count, file) != count)
        return 2;
    double total, end = now() + atof(argv[3]);
    do {
        total = 0;
        for (size_t s = 0; s < stretches; s++) {
            const double start = now();
            for (size_t i = s * checked; i < (s + 1) * checked; i++)
                answers[i] = policy_evaluate(points + i * POLICY_INPUTS).ANSWER;
            best[s] = fmin(best[s] > 0 ? best[s] : INFINITY, now() - start);
            total += best[s];
        }
    } while (now() < end);
    printf("tree in C\t%g", 1e9 * total / (double)count);
    for (size_t i = 0; i < checked; i++)
        printf("\t%.17g", answers[i]);
    puts("");
    return 0;
}
