/* ETL files, from Windows 7 on. */
#pragma once

#include "etl/format/reader.h"

extern const struct reader binary_reader;
