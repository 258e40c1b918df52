#include "cli/commands/command.h"

extern const struct command report_command, info_command, tree_command, events_command,
    stacks_command, timeline_command, latency_command, critical_path_command, diff_command,
    batch_command, trend_command, export_command;

const struct command *const commands[] = {
    &report_command,
    &info_command,
    &tree_command,
    &events_command,
    &stacks_command,
    &timeline_command,
    &latency_command,
    &critical_path_command,
    &diff_command,
    &batch_command,
    &trend_command,
    &export_command,
    NULL,
};
