#include "cli/page/data.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/output/visible.h"

#include <math.h>

enum {
    WIDEST_TEXT = 160
};

json_object *data_text(const char *text)
{
    char *visible = visible_text(text);
    char *shortened = visible_shortened(visible, WIDEST_TEXT);
    json_object *string = memory_check(json_object_new_string(shortened));
    free(shortened);
    free(visible);
    return string;
}

json_object *data_taking(char *text)
{
    json_object *string = data_text(text);
    free(text);
    return string;
}

json_object *data_number(double number)
{
    char *digits = text_format("%.9g", number);
    json_object *value = memory_check(json_object_new_double_s(number, digits));
    free(digits);
    return value;
}

json_object *data_time(double time)
{
    return data_number(trunc(fmin(time, 1e18) / (double)MICROSECOND) / 1000);
}

void data_add_chart(struct document *document, const char *title, const char *kind,
                    json_object *data)
{
    json_put(data, "kind", data_text(kind));
    document_chart(document, title, json_text(data, JSON_C_TO_STRING_PLAIN));
    json_object_put(data);
}
