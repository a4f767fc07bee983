package io.lanceidx.core.table;

/** A name for a version of a branch. */
public record Tag(String name, String branch, long version) {}
