/*
 * A code is a place among the followers or, for any other number, that number plus
 * PACKED_FOLLOWERS. It is written three bits to a nibble, whose top bit says that more follow.
 */
#include "analysis/stacks/packing.h"

static uint64_t code_of(struct followers *followers, uint32_t number)
{
    uint32_t place = 0;
    while (place < followers->count && followers->numbers[place] != number)
        place++;
    if (place == PACKED_FOLLOWERS)
        return (uint64_t)number + PACKED_FOLLOWERS;
    if (place == followers->count)
        followers->numbers[followers->count++] = number;
    return place;
}

void packer_pack(struct packer *packer, const uint32_t *numbers, size_t count, UT_array *bytes)
{
    uint8_t *half_full = NULL;
    for (size_t i = 0; i <= count; i++) {
        uint64_t code = code_of(array_reach(&packer->followers, i > 0 ? numbers[i - 1] : 0),
                                i < count ? numbers[i] : 0);
        do {
            uint8_t nibble = (code & 7) | (code > 7 ? 8 : 0);
            if (half_full) {
                *half_full |= (uint8_t)(nibble << 4);
                half_full = NULL;
            } else {
                *(half_full = array_extend(bytes, 1)) = nibble;
            }
        } while (code >>= 3);
    }
}

void packer_free(struct packer *packer)
{
    array_free(&packer->followers);
}
