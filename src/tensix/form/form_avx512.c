#define TW_WIDTH 16
#include "tensix/form/routines.h"

const tw_form tw_form_avx512 = TW_FORM_ROUTINES;
