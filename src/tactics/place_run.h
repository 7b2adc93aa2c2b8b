/* Running a place query: generate points, filter them, score them, and take the best that is free. */
#ifndef PKI_TACTICS_PLACE_RUN_H
#define PKI_TACTICS_PLACE_RUN_H

#include "tactics/place_task.h"

/* A ServeTaskFn. It may call the host's inputs. */
void pki_place_task_serve(Inquiry *inquiry, Task *task);

#endif
