package org.apache.oozie.action.hadoop;

/** What a config-class throws. */
public class OozieActionConfiguratorException extends Exception {
    public OozieActionConfiguratorException(String message) { super(message); }

    public OozieActionConfiguratorException(Throwable cause) { super(cause); }

    public OozieActionConfiguratorException(String message, Throwable cause) { super(message, cause); }
}
