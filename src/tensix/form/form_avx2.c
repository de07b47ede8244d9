#define TW_WIDTH 8
#include "tensix/form/routines.h"

const tw_forms tw_forms_avx2 = TW_FORM_ROUTINES;
