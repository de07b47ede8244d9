#define TW_WIDTH 4
#include "tensix/form/routines.h"

const tw_forms tw_forms_portable = TW_FORM_ROUTINES;
