<!-- Hive 3.1 can't serve HTTP with the newer Jetty that the cluster's Hadoop brings. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>howdah</groupId>
  <artifactId>hive-jetty</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-servlet</artifactId>
      <version>9.3.20.v20170531</version>
    </dependency>
  </dependencies>
</project>
