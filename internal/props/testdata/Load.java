import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Reads one Base64 text a line, and prints what Properties.load makes of it. */
public class Load {
    public static void main(String[] args) throws IOException {
        for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
            Properties loaded = new Properties();
            try {
                loaded.load(new StringReader(new String(Base64.getDecoder().decode(lines.nextLine()), StandardCharsets.UTF_8)));
            } catch (IllegalArgumentException malformed) {
                System.out.println("error");
                continue;
            }
            List<String> entries = new ArrayList<>();
            for (String name : loaded.stringPropertyNames()) {
                entries.add(encode(name) + ":" + encode(loaded.getProperty(name)));
            }
            Collections.sort(entries);
            System.out.println(String.join(" ", entries));
        }
    }

    static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }
}
