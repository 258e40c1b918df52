#include "base/platform.h"
#include "cli/output/layout.h"
#include "cli/output/visible.h"

void render_text(const struct document *document, FILE *out)
{
    bool has_colour = platform_wants_colour(out);
    const char *bold = has_colour ? "\x1B[1m" : "";
    const char *plain = has_colour ? "\x1B[0m" : "";
    enum block_kind previous = BLOCK_PARAGRAPH;
    fputs(bold, out);
    layout_wrap(out, document->title, 0, 2);
    fputs(plain, out);
    ARRAY_EACH (const struct block, block, &document->blocks) {
        if (block->kind == BLOCK_TABLE && !table_is_for_people(block->table))
            continue;
        bool goes_on = block->kind == BLOCK_COMMAND ||
                       (block->kind == BLOCK_PARAGRAPH && previous == BLOCK_PARAGRAPH);
        if (!goes_on && (previous != BLOCK_HEADING || block->kind == BLOCK_HEADING))
            fputc('\n', out);
        previous = block->kind;

        if (block->kind == BLOCK_HEADING || block->kind == BLOCK_ITEM) {
            fputs(bold, out);
            layout_wrap(out, block->title ? block->title : block->text, 0, 2);
            fputs(plain, out);
        }
        if (block->kind == BLOCK_ITEM) {
            fputs("  ", out);
            layout_wrap(out, block->text, 2, 2);
        } else if (block->kind == BLOCK_PARAGRAPH) {
            layout_wrap(out, block->text, 0, 0);
        } else if (block->kind == BLOCK_COMMAND) {
            char *visible = visible_text(block->text);
            fprintf(out, "    %s\n", visible);
            free(visible);
        } else if (block->kind == BLOCK_TABLE && block->table->is_record) {
            layout_record(out, block->table);
        } else if (block->kind == BLOCK_TABLE) {
            layout_table(out, block->table, bold, plain);
        }
    }
}
