<!-- Fetches Apache's own client, which the integration tests run against Howdah. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.howdah</groupId>
  <artifactId>oozie-client-test</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.oozie</groupId>
      <artifactId>oozie-client</artifactId>
      <version>5.2.1</version>
      <!-- The command line uses neither, and neither is published with the rest. -->
      <exclusions>
        <exclusion><groupId>javax.jms</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>jdk.tools</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
