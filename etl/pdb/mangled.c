#include "etl/pdb/mangled.h"

#include "base/array.h"
#include "base/text.h"

#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and MAX_DEPTH bounds it. */

enum {
    MAX_DEPTH = 64,
    MAX_SCOPES = 32,
    MAX_MANGLED_SIZE = 4096, /* the compiler replaces longer names with a hash */
    MAX_BACKREFS = 10,
};

#define DIGITS "0123456789"

/*
 * Back references: a digit in a mangled name stands for one of the first ten distinct names in it.
 */
struct backrefs {
    struct backref {
        const char *mangled;
        size_t size;
        const char *name;
    } names[MAX_BACKREFS];
    size_t count;
};

struct parser {
    const char *at;
    bool failed; /* stays set, and leaves `at` on an empty string */
    unsigned depth;
    struct backrefs backrefs;
    UT_array strings; /* char *: all that was allocated */
};

/*
 * Operator names, indexed by the character after "?" (first row) or "?_" (second row). NULL marks a
 * code that is not a function, or that take_special_name() handles itself.
 */
static const char operator_codes[] = DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
/* clang-format off */
static const char *const operators[2][sizeof operator_codes] = {
    {NULL, NULL, " new", " delete", "=", ">>", "<<", "!", "==", "!=", "[]", " cast", "->", "*",
     "++", "--", "-", "+", "&", "->*", "/", "%", "<", "<=", ">", ">=", ",", "()", "~", "^", "|",
     "&&", "||", "*=", "+=", "-="},
    {"/=", "%=", ">>=", "<<=", "&=", "|=", "^=", "`vftable'", "`vbtable'", "`vcall'", NULL, NULL,
     NULL, "`vbase destructor'", "`vector deleting destructor'", "`default constructor closure'",
     "`scalar deleting destructor'", "`vector constructor iterator'",
     "`vector destructor iterator'", "`vector vbase constructor iterator'", NULL,
     "`eh vector constructor iterator'", "`eh vector destructor iterator'",
     "`eh vector vbase constructor iterator'", "`copy constructor closure'", NULL, NULL, NULL,
     NULL, NULL, " new[]", " delete[]"},
};
/* clang-format on */

static const char *take_qualified_name(struct parser *parser);
static const char *take_type_name(struct parser *parser);
static void skip_type(struct parser *parser);

static const char *fail(struct parser *parser)
{
    parser->failed = true;
    parser->at = "";
    return "";
}

static const char *track_string(struct parser *parser, char *text)
{
    array_append(&parser->strings, &text, 1);
    return text;
}

static bool accept(struct parser *parser, const char *text)
{
    bool is_next = strncmp(parser->at, text, strlen(text)) == 0;
    parser->at += is_next ? strlen(text) : 0;
    return is_next;
}

static bool accept_any(struct parser *parser, const char *characters)
{
    bool is_next = *parser->at != '\0' && strchr(characters, *parser->at);
    parser->at += is_next;
    return is_next;
}

static void skip_character(struct parser *parser)
{
    if (*parser->at == '\0')
        fail(parser);
    else
        parser->at++;
}

/* 1 to 10 are a digit; others are hexadecimal in the letters A to P, up to an "@". */
static unsigned take_number(struct parser *parser)
{
    accept(parser, "?"); /* the sign */
    if (accept_any(parser, DIGITS))
        return (unsigned)(parser->at[-1] - '0') + 1;
    unsigned number = 0;
    while (accept_any(parser, "ABCDEFGHIJKLMNOP"))
        number = number * 16 + (unsigned)(parser->at[-1] - 'A');
    if (!accept(parser, "@"))
        fail(parser);
    return number;
}

/* Records the name just parsed, which began at `start`, for back references. Returns `name`. */
static const char *add_backref(struct parser *parser, const char *start, const char *name)
{
    struct backrefs *backrefs = &parser->backrefs;
    if (parser->failed || backrefs->count == MAX_BACKREFS)
        return name;
    size_t size = (size_t)(parser->at - start);
    for (size_t i = 0; i < backrefs->count; i++)
        if (backrefs->names[i].size == size && memcmp(backrefs->names[i].mangled, start, size) == 0)
            return name;
    backrefs->names[backrefs->count++] = (struct backref){start, size, name};
    return name;
}

static const char *take_identifier(struct parser *parser)
{
    const char *start = parser->at;
    size_t size = strcspn(start, "@");
    if (size == 0 || start[size] != '@')
        return fail(parser);
    parser->at += size + 1;
    return track_string(parser, text_format("%.*s", (int)size, start));
}

static void skip_qualifiers(struct parser *parser)
{
    while (accept_any(parser, "EFGHI")) /* 64-bit, unaligned, & and && methods, restrict */
        continue;
    if (accept_any(parser, "QRST")) /* a pointer to a member of this class */
        take_type_name(parser);
    else if (!accept_any(parser, "ABCD")) /* const and volatile */
        fail(parser);
}

static void skip_signature(struct parser *parser)
{
    skip_character(parser); /* the calling convention */
    if (!accept(parser, "@"))
        skip_type(parser);
    if (!accept(parser, "X"))
        while (!parser->failed && !accept_any(parser, "@Z"))
            skip_type(parser);
    if (!accept(parser, "Z") && !accept(parser, "_E")) /* noexcept */
        fail(parser);
}

/* A whole mangled name inside another, after its "?". */
static const char *take_symbol(struct parser *parser)
{
    const char *name = take_qualified_name(parser);
    if (accept_any(parser, "01234")) { /* a variable */
        skip_type(parser);
        skip_qualifiers(parser);
    } else if (accept_any(parser, "ABEFIJMNQRUV")) { /* a method */
        skip_qualifiers(parser);
        skip_signature(parser);
    } else if (accept_any(parser, "CDKLSTYZ")) { /* a static method or a function */
        skip_signature(parser);
    } else if (accept(parser, "$B")) { /* the thunk that a pointer to a virtual method holds */
        take_number(parser);           /* its offset in the table */
        skip_character(parser);        /* the memory model */
        skip_character(parser);        /* the calling convention */
    } else if (!accept(parser, "9")) { /* extern "C" */
        fail(parser);
    }
    return name;
}

static void skip_pointee(struct parser *parser)
{
    if (accept(parser, "6")) {
        skip_signature(parser);
    } else if (accept(parser, "8")) {
        take_type_name(parser);
        skip_qualifiers(parser);
        skip_signature(parser);
    } else {
        skip_qualifiers(parser);
        skip_type(parser);
    }
}

static void skip_array(struct parser *parser)
{
    for (unsigned dimensions = take_number(parser); dimensions > 0 && !parser->failed; dimensions--)
        take_number(parser);
    skip_type(parser);
}

static void skip_type(struct parser *parser)
{
    if (parser->depth >= MAX_DEPTH) {
        fail(parser);
        return;
    }
    parser->depth++;
    if (accept(parser, "_"))
        skip_character(parser);
    else if (accept_any(parser, "TUV") || accept(parser, "W4") ||
             accept(parser, "?A?")) /* a class, an enumeration or a deduced type */
        take_type_name(parser);
    else if (accept_any(parser, "ABPQRS?") || accept(parser, "$$Q") || accept(parser, "$$C") ||
             accept(parser, "$$A"))
        skip_pointee(parser);
    else if (accept(parser, "Y") || accept(parser, "$$BY"))
        skip_array(parser);
    else if (!accept_any(parser, DIGITS "CDEFGHIJKMNOX") && !accept(parser, "$$T"))
        fail(parser);
    parser->depth--;
}

/*
 * A constant is a symbol, some numbers, or both. A pointer to a member has more numbers the more
 * general its class's inheritance is, and has no symbol if it is null.
 */
static void skip_constant(struct parser *parser)
{
    static const struct {
        const char *code;
        bool may_have_symbol;
        unsigned numbers;
    } kinds[] = {
        {"0", false, 1},                                 /* an integer */
        {"1", true, 0},  {"E", true, 0},                 /* a pointer, a reference */
        {"F", false, 2}, {"G", false, 3},                /* pointers to fields */
        {"H", true, 1},  {"I", true, 2},  {"J", true, 3} /* pointers to methods */
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!accept(parser, kinds[i].code))
            continue;
        if (kinds[i].may_have_symbol && accept(parser, "?"))
            take_symbol(parser);
        for (unsigned number = 0; number < kinds[i].numbers; number++)
            take_number(parser);
        return;
    }
    fail(parser);
}

static void skip_template_argument(struct parser *parser)
{
    if (accept(parser, "$S") || accept(parser, "$$V") || accept(parser, "$$$V") ||
        accept(parser, "$$Z"))
        return;                  /* an empty parameter pack, or the boundary between two */
    if (accept(parser, "$$Y")) { /* an alias template */
        take_type_name(parser);
    } else if (accept(parser, "$M")) { /* a constant for an `auto` parameter, after its type */
        skip_type(parser);
        skip_constant(parser);
    } else if (strncmp(parser->at, "$$", 2) != 0 && accept(parser, "$")) {
        skip_constant(parser);
    } else {
        skip_type(parser);
    }
}

/* `text` is NULL for a constructor or destructor, which takes the name of its class. */
struct name {
    const char *prefix;
    const char *text;
    const char *suffix;
};

static struct name take_special_name(struct parser *parser)
{
    if (accept(parser, "0"))
        return (struct name){"", NULL, ""};
    if (accept(parser, "1"))
        return (struct name){"~", NULL, ""};
    if (accept(parser, "__E"))
        return (struct name){"`dynamic initializer for '", take_identifier(parser), "''"};
    if (accept(parser, "__F"))
        return (struct name){"`dynamic atexit destructor for '", take_identifier(parser), "''"};
    if (accept(parser, "__K")) {
        const char *start = parser->at;
        return (struct name){"operator \"\"", add_backref(parser, start, take_identifier(parser)),
                             ""};
    }
    if (accept(parser, "__L"))
        return (struct name){"operator", " co_await", ""};
    if (accept(parser, "__M"))
        return (struct name){"operator", "<=>", ""};
    const char *const *table = operators[accept(parser, "_")];
    const char *text = NULL;
    if (accept_any(parser, operator_codes))
        text = table[strchr(operator_codes, parser->at[-1]) - operator_codes];
    if (!text)
        text = fail(parser);
    return (struct name){text[0] == '`' ? "" : "operator", text, ""};
}

/* Parses a template name, after its "?$". A template has its own table of back references. */
static struct name take_template(struct parser *parser)
{
    struct backrefs outer = parser->backrefs;
    const char *start = parser->at;
    parser->backrefs.count = 0;
    struct name name = {""};
    if (accept(parser, "?"))
        name = take_special_name(parser);
    else
        name.text = add_backref(parser, start, take_identifier(parser));
    name.suffix = "<...>";
    while (!parser->failed && !accept(parser, "@"))
        skip_template_argument(parser);
    parser->backrefs = outer;
    return name;
}

static const char *take_scope(struct parser *parser)
{
    const char *start = parser->at;
    if (accept_any(parser, DIGITS)) {
        size_t index = (size_t)(*start - '0');
        return index < parser->backrefs.count ? parser->backrefs.names[index].name : fail(parser);
    }
    if (accept(parser, "?$")) {
        struct name name = take_template(parser);
        if (!name.text)
            return fail(parser);
        return add_backref(parser, start,
                           track_string(parser, text_format("%s%s", name.text, name.suffix)));
    }
    if (accept(parser, "?A0x")) {
        take_identifier(parser);
        return add_backref(parser, start, "`anonymous namespace'");
    }
    if (accept(parser, "?")) { /* a numbered block of a function */
        take_number(parser);
        return accept(parser, "??") ? take_symbol(parser) : fail(parser);
    }
    return add_backref(parser, start, take_identifier(parser));
}

/* Scopes come innermost first, up to an "@". */
static const char *take_scopes(struct parser *parser, struct name name)
{
    const char *scopes[MAX_SCOPES];
    size_t count = 0;
    while (!parser->failed && count < MAX_SCOPES && !accept(parser, "@"))
        scopes[count++] = take_scope(parser);
    if (parser->failed || count == MAX_SCOPES || (!name.text && count == 0))
        return fail(parser);
    char *text = NULL;
    for (size_t i = count; i > 0; i--)
        text_append(&text, "%s::", scopes[i - 1]);
    text_append(&text, "%s%s%s", name.prefix, name.text ? name.text : scopes[0], name.suffix);
    return track_string(parser, text);
}

static const char *take_type_name(struct parser *parser)
{
    const char *name = ++parser->depth > MAX_DEPTH
                           ? fail(parser)
                           : take_scopes(parser, (struct name){"", take_scope(parser), ""});
    parser->depth--;
    return name;
}

static const char *take_qualified_name(struct parser *parser)
{
    const char *name;
    if (++parser->depth > MAX_DEPTH)
        name = fail(parser);
    else if (accept(parser, "?$")) /* a function template gets no back reference */
        name = take_scopes(parser, take_template(parser));
    else if (accept(parser, "?"))
        name = take_scopes(parser, take_special_name(parser));
    else
        name = take_type_name(parser);
    parser->depth--;
    return name;
}

/* NOLINTEND(misc-no-recursion) */

char *mangled_qualified_name(const char *mangled)
{
    struct parser parser = {mangled, .strings = ARRAY_OF(char *)};
    bool is_mangled = strlen(mangled) <= MAX_MANGLED_SIZE && accept(&parser, "?");
    const char *name = is_mangled ? take_qualified_name(&parser) : fail(&parser);
    char *result = parser.failed ? NULL : text_copy(name);
    texts_free(&parser.strings);
    return result;
}
