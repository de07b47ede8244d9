#define TW_WIDTH 4
#include "tensix/form/routines.h"

const tw_form tw_form_portable = TW_FORM_ROUTINES;
