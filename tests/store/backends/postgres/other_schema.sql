-- The reference's table names, and as little else in common with db/db.sql as it allows.
CREATE TABLE prompts (
    prompt_key char(16), name varchar(200), initial_prompt text, input_elements jsonb
);
CREATE TABLE configurations (configuration_key varchar(16), effective_config jsonb);
CREATE TABLE tasks (
    id serial, task_id text, prompt_key char(16), configuration_key varchar(16),
    status varchar(20), "Result %s" text, r text, created_at timestamp, updated_at timestamp
);
CREATE TABLE plan_proposals (
    proposal_id uuid, task_id uuid, proposing_agent_id text, llm_used text, round_number smallint,
    proposal_content jsonb, source_proposal_ids jsonb, raw_llm_prompt_text text,
    raw_llm_response_text text, llm_call_info jsonb, created_at timestamp, reviewers uuid[]
);
CREATE TABLE votes (
    vote_id uuid, task_id uuid, voting_agent_id text, llm_used jsonb, voted_proposal_id uuid,
    justification text, llm_call_info json
);
CREATE VIEW votes_log AS SELECT * FROM votes;
CREATE TABLE plans (plan_id uuid, task_id uuid, plan_content jsonb, selection_metadata jsonb);
CREATE TABLE evolution_analyses (
    analysis_id uuid, task_id uuid, llm_used jsonb, content jsonb, raw_exchanges jsonb,
    llm_calls jsonb, created_at timestamptz
);
