package io.lanceidx.core.table;

/** A line of versions that starts from a version of its parent branch. */
public record Branch(String name, String parent, long parentVersion) {}
