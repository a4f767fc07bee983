<?xml version="1.0" encoding="UTF-8"?>
<!-- The class path of lance-spark. No module: dev/bench resolves it on first use. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.lanceidx</groupId>
  <artifactId>peer-lance-spark</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.lance</groupId>
      <artifactId>lance-spark-3.5_2.12</artifactId>
      <version>0.4.0</version>
    </dependency>
  </dependencies>
</project>
