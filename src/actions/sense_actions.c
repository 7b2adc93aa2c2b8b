#include "actions/sense_actions.h"

const Module pki_sense_actions_module = {.name = "sense_actions"};
