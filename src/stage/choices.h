/* The variant selections that a caller gives on opening. They are opinions in a session layer of their own.
 */
#ifndef SC_CHOICES_H
#define SC_CHOICES_H

#include "stage/resolve.h"

/* Call it before adding any other session layer. A later choice for the same set replaces an earlier one. */
void sc_stage_choose(sc_stage *stage, sc_path prim, sc_variant_selection selection);

/* Once composed: fails if a choice names a prim, set or variant that is not there, and says what is. */
SCRIM_NODISCARD scrim_status sc_stage_check_choices(const sc_stage *stage, scrim_error *error);

#endif
