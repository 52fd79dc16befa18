import org.apache.hadoop.util.GenericOptionsParser;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.security.DelegationTokenRenewer;

/**
 * The ResourceManager without the thread that times out token renewals. Under Kerberos that thread loops with no pause,
 * which takes a whole core. Tokens are still renewed.
 */
public class QuietResourceManager extends ResourceManager {
  @Override
  protected DelegationTokenRenewer createDelegationTokenRenewer() {
    DelegationTokenRenewer renewer = super.createDelegationTokenRenewer();
    renewer.setDelegationTokenRenewerPoolTracker(false);
    return renewer;
  }

  public static void main(String[] args) {
    try {
      YarnConfiguration conf = new YarnConfiguration();
      new GenericOptionsParser(conf, args);
      ResourceManager server = new QuietResourceManager();
      ShutdownHookManager.get().addShutdownHook(server::stop, SHUTDOWN_HOOK_PRIORITY);
      server.init(conf);
      server.start();
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }
}
