/* Answers questions about numeric attributes, for random_values.py.
 *
 * usage: value_probe FILE, with a line `/Prim attribute time...` on standard input for each attribute. Each
 * gets two lines of JSON: its sample times, and its value at each time as a list of numbers or null. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scrim/scrim.h"

static void print_numbers(scrim_value *value)
{
    fputs(value ? "[" : "null", stdout);
    for (size_t i = 0; value && i < value->count * value->components; i++) {
        double number = value->scalar == SCRIM_SCALAR_DOUBLE  ? ((const double *)value->data)[i]
                        : value->scalar == SCRIM_SCALAR_FLOAT ? (double)((const float *)value->data)[i]
                                                              : (double)((const int32_t *)value->data)[i];
        printf("%s%.17g", i ? "," : "", number);
    }
    fputs(value ? "]" : "", stdout);
    scrim_value_release(value);
}

static void answer(const scrim_stage *stage, char *line)
{
    scrim_prim prim = scrim_stage_prim(stage, strtok(line, " \n"));
    const char *attribute = strtok(NULL, " \n"), *separator = "";
    scrim_value *value;
    scrim_prim_times(prim, attribute, &value, NULL);
    print_numbers(value);
    fputs("\n[", stdout);
    for (const char *time; (time = strtok(NULL, " \n")); separator = ",") {
        scrim_prim_get(prim, attribute, strtod(time, NULL), &value, NULL);
        fputs(separator, stdout);
        print_numbers(value);
    }
    puts("]");
}

int main(int argc, char **argv)
{
    static char line[1 << 16];
    scrim_context *context = scrim_context_create(NULL);
    scrim_stage *stage;
    scrim_error error;
    scrim_status status = scrim_stage_open(context, argc == 2 ? argv[1] : NULL, NULL, &stage, &error);
    if (status != SCRIM_OK)
        fprintf(stderr, "%s\n", error.message);
    while (status == SCRIM_OK && fgets(line, sizeof line, stdin))
        answer(stage, line);
    scrim_stage_release(stage);
    scrim_context_release(context);
    return status != SCRIM_OK;
}
