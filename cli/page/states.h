/* How a page marks a row or an item that needs attention. page.css colours these. */
#pragma once

#define STATE_ATTRIBUTE "data-state"
#define STATE_FAILED "failed"
#define STATE_DOUBTFUL "doubtful"
