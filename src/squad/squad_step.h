/* Squads, for the world. */
#ifndef PKI_SQUAD_SQUAD_STEP_H
#define PKI_SQUAD_SQUAD_STEP_H

#include "scene/module.h"

extern const Module pki_squads_module;
/* The phases. Before the brains run, duties are assigned and slots laid out; after, those who are free are walked. */
void pki_squads_plan(pk_world *world);
void pki_squads_move(pk_world *world);

#endif
