/* Barks: short lines of speech, which neighbours do not say in chorus. */
#ifndef PKI_TACTICS_BARKS_H
#define PKI_TACTICS_BARKS_H

#include "scene/module.h"

extern const Module pki_barks_module;
/* Asks to say the bark when the trees have run. A job may call it. A bark that the assets lack is ignored. */
void pki_bark_request(JobContext *job, pk_agent_id agent, pk_name bark);
/* After the trees have run: lets those who asked speak, in id order, unless a neighbour has just done so. */
void pki_barks_speak(pk_world *world);

#endif
