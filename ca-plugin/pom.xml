<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.coseal</groupId>
    <artifactId>coseal-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>coseal-ca-plugin</artifactId>
  <description>The signer service's client</description>

  <dependencies>
    <dependency>
      <groupId>io.coseal</groupId>
      <artifactId>coseal-wire</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
