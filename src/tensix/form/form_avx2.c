#define TW_WIDTH 8
#include "tensix/form/routines.h"

const tw_form tw_form_avx2 = TW_FORM_ROUTINES;
