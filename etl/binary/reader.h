/* ETL files, from Windows 7 on. */
#ifndef ETL_BINARY_READER_H
#define ETL_BINARY_READER_H

#include "etl/format/reader.h"

extern const struct reader binary_reader;

#endif
