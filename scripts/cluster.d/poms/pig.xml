<!-- Pig. Hadoop and its logging come from the cluster. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.howdah</groupId>
  <artifactId>test-cluster-pig</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.pig</groupId><artifactId>pig</artifactId><version>0.17.0</version>
      <exclusions>
        <exclusion><groupId>org.apache.hadoop</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.slf4j</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>log4j</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.mortbay.jetty</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>junit</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>tomcat</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- Pig calls the copy of Guava that is inside Jython. -->
    <dependency><groupId>org.python</groupId><artifactId>jython-standalone</artifactId><version>2.7.0</version></dependency>
  </dependencies>
</project>
