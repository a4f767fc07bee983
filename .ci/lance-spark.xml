<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars that lance-spark's own bundle is made of. Spark brings the rest of Arrow. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.lanceidx</groupId>
  <artifactId>ci-lance-spark</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.lance</groupId>
      <artifactId>lance-spark-3.5_2.12</artifactId>
      <version>${lance-spark.version}</version>
      <exclusions>
        <exclusion><groupId>org.apache.arrow</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-c-data</artifactId>
      <version>15.0.2</version>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-dataset</artifactId>
      <version>15.0.2</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <includeGroupIds>org.lance,org.questdb,org.apache.arrow,org.apache.httpcomponents,org.openapitools</includeGroupIds>
          <excludeArtifactIds>arrow-vector,arrow-format,arrow-memory-core</excludeArtifactIds>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
