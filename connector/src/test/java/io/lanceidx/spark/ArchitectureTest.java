package io.lanceidx.spark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import io.lanceidx.core.engine.Engine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Imports run one way. */
class ArchitectureTest {
  /** Each package may use those before it, and none after. */
  private static final List<String> CORE =
      List.of(
          "value",
          "table",
          "query",
          "cache",
          "cost",
          "io",
          "format",
          "history",
          "storage",
          "lance",
          "engine",
          "index",
          "task",
          "mask",
          "rowid",
          "segment",
          "rows",
          "verify",
          "decoded",
          "group",
          "column",
          "aggregate",
          "plan",
          "exec",
          "change",
          "indexing",
          "retention",
          "catalog");

  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(
              where -> !where.contains("/test-classes/") && !where.contains("-tests.jar"))
          .importPackages("io.lanceidx");

  @Test
  void theEnginesLayersLookOnlyDown() {
    for (int layer = 0; layer < CORE.size() - 1; layer++) {
      String[] above =
          CORE.stream()
              .skip(layer + 1L)
              .map(name -> "io.lanceidx.core." + name + "..")
              .toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage("io.lanceidx.core." + CORE.get(layer) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above)
          .check(SOURCE);
    }
  }

  @Test
  void theConnectorsPackagesHaveNoCycles() {
    SlicesRuleDefinition.slices()
        .matching("io.lanceidx.spark.(**)")
        .should()
        .beFreeOfCycles()
        .check(SOURCE);
  }

  @ParameterizedTest
  @CsvSource({
    "org.lance.., io.lanceidx.core.lance..",
    "org.apache.arrow.vector.., io.lanceidx.core.lance..",
    "org.apache.arrow.memory.., io.lanceidx.core.lance..",
    "io.lanceidx.core.lance.., io.lanceidx.core.lance..",
    "software.amazon.., io.lanceidx.core.io",
    "org.apache.spark.., io.lanceidx.spark..",
    "scala.., io.lanceidx.spark..",
    "io.lanceidx.spark.., io.lanceidx.spark.."
  })
  void aLibraryIsKeptToItsPackage(String library, String user) {
    noClasses()
        .that()
        .resideOutsideOfPackage(user)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(SOURCE);
  }

  @Test
  void theDataSourceTouchesNoCatalystPlan() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "..spark.rule..", "..spark.execution", "..spark.analysis", "..spark.compat")
        .and()
        .haveNameNotMatching(".*LanceIdxExtensions.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.spark.sql.catalyst.plans..")
        .check(SOURCE);
  }

  @Test
  void ourNodesRunWithoutTheOptimizer() {
    noClasses()
        .that()
        .resideInAPackage("..spark.execution")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.lanceidx.spark.rule..")
        .check(SOURCE);
  }

  /**
   * The child JVM of an index build is an entry point, and so is a table that renews its
   * credentials.
   */
  @Test
  void theEngineIsPassedIn() {
    noClasses()
        .that()
        .resideInAPackage("io.lanceidx.core..")
        .and()
        .haveNameNotMatching(".*(IndexExtender|ServedTable).*")
        .should()
        .callMethod(Engine.class, "ofJvm")
        .check(SOURCE);
  }

  @Test
  void thePlannerReadsNoPosting() {
    noClasses()
        .that()
        .resideInAPackage("io.lanceidx.core.plan")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "io\\.lanceidx\\.core\\.(format\\..*|index\\.IndexPartReader|column\\..*)")
        .check(SOURCE);
  }
}
