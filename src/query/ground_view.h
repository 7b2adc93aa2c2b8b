/* The built-in level as a Ground's agent finds it. */
#ifndef PKI_QUERY_GROUND_VIEW_H
#define PKI_QUERY_GROUND_VIEW_H

#include "level/level_state.h"
#include "query/ground.h"

PKI_INLINE NavView pki_agent_view(const JobContext *job, uint32_t index) {
    const Agent *agent = index == PKI_NONE ? NULL : &job->world->agents.at[index];
    NavView view = pki_level_view(job, agent ? agent->type : 0, agent ? agent->radius : 0);
    if (agent) view.walker_at = &agent->position;
    return view;
}

PKI_INLINE NavView pki_ground_view(const Ground *ground) {
    return pki_agent_view(ground->job, ground->agent);
}

#endif
