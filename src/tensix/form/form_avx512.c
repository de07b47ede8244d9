#define TW_WIDTH 16
#include "tensix/form/routines.h"

const tw_forms tw_forms_avx512 = TW_FORM_ROUTINES;
