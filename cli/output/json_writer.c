#include "cli/output/json_writer.h"

#include "base/text.h"
#include "base/unicode.h"
#include "cli/output/visible.h"

enum {
    FLUSH_SIZE = 64 * 1024
};

static void put(struct json_writer *json, const char *text)
{
    array_append(&json->text, text, strlen(text));
}

static void flush(struct json_writer *json)
{
    json->written += fwrite(array_first(&json->text), 1, array_count(&json->text), json->out);
    array_truncate(&json->text, 0);
}

static void flush_if_full(struct json_writer *json)
{
    if (json->out && array_count(&json->text) > FLUSH_SIZE)
        flush(json);
}

char *json_writer_finish(struct json_writer *json)
{
    put(json, json->out ? "\n" : "");
    if (json->out)
        flush(json);
    array_push(&json->text);
    char *text = json->out ? NULL : text_copy(array_first(&json->text));
    array_free(&json->text);
    return text;
}

static void put_letter(struct json_writer *json, uint32_t letter)
{
    static const char escaped[] = "\"\\\b\f\n\r\t/";
    static const char escapes[] = "\"\\bfnrt/";
    bool is_in_html = json->style == JSON_IN_HTML;
    const char *found =
        letter < 0x80 && (letter != '/' || is_in_html) ? strchr(escaped, (int)letter) : NULL;
    char bytes[sizeof "\\u0000"] = "";
    if (found)
        snprintf(bytes, sizeof bytes, "\\%c", escapes[found - escaped]);
    else if (is_control(letter) || (letter == '<' && is_in_html))
        snprintf(bytes, sizeof bytes, "\\u%04x", (uint16_t)letter);
    else
        unicode_encode(letter, bytes);
    put(json, bytes);
}

static bool is_plain(char letter)
{
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '/' &&
           letter != '<';
}

static void put_escaped(struct json_writer *json, const char *text)
{
    while (*text) {
        const char *plain = text;
        while (is_plain(*text))
            text++;
        array_append(&json->text, plain, (size_t)(text - plain));
        if (*text)
            put_letter(json, unicode_next(&text));
    }
}

static void put_string(struct json_writer *json, const char *text)
{
    put(json, "\"");
    put_escaped(json, text);
    put(json, "\"");
}

/* Before a member of the innermost object or array, or before its end, if the style has one. */
static void put_new_line(struct json_writer *json, size_t indent)
{
    if (json->style == JSON_INDENTED || (json->style == JSON_LINES && json->depth == 2))
        put(json, "\n");
    for (size_t i = 0; json->style == JSON_INDENTED && i < indent; i++)
        put(json, "  ");
}

static void begin_value(struct json_writer *json, const char *key)
{
    flush_if_full(json);
    put(json, json->has_member ? "," : "");
    if (json->depth > 0)
        put_new_line(json, json->depth);
    if (key) {
        put_string(json, key);
        put(json, json->style == JSON_INDENTED ? ": " : ":");
    }
    json->has_member = true;
}

void json_open(struct json_writer *json, const char *key, const char *bracket)
{
    json_write_literal(json, key, bracket);
    json->depth++;
    json->has_member = false;
}

void json_close(struct json_writer *json, const char *bracket)
{
    if (json->has_member)
        put_new_line(json, json->depth - 1);
    put(json, bracket);
    json->depth--;
    json->has_member = true;
}

void json_write_text(struct json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    put_string(json, text);
}

void json_open_text(struct json_writer *json, const char *key)
{
    json_write_literal(json, key, "\"");
}

void json_add_text(struct json_writer *json, const char *part)
{
    flush_if_full(json);
    put_escaped(json, part);
}

void json_close_text(struct json_writer *json)
{
    put(json, "\"");
}

void json_write_literal(struct json_writer *json, const char *key, const char *literal)
{
    begin_value(json, key);
    put(json, literal);
}
