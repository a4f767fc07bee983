package io.lanceidx.core.plan;

/**
 * The tasks of an aggregate query, and what they give.
 *
 * @param mostRows a bound on the groups and distinct values of all tasks together
 * @param likelyRows a guess at them, as if there were one task
 * @param fitsDriver whether it is one task with few groups, and small enough to do without a job
 */
public record AggregatePlan(QueryPlan tasks, long mostRows, long likelyRows, boolean fitsDriver) {}
