/* The CRC-32 of PNG and zip. */
#ifndef SC_CRC_H
#define SC_CRC_H

#include "base/base.h"

uint32_t sc_crc32(const void *data, size_t size);

#endif
