import java.util.ArrayList;
import java.util.Collections;

/** Computes, sorts and allocates for the given number of milliseconds. */
public class Busy {
    static long hotLoop(long x) {
        for (int i = 0; i < 400000; i++) x = (x ^ x >>> 7) * 0x9e3779b97f4a7c15L;
        return x;
    }

    static int sortWords(long x) {
        ArrayList<String> words = new ArrayList<>();
        for (int i = 0; i < 2000; i++) words.add(Long.toHexString((x + i) * 0x9e3779b97f4a7c15L));
        Collections.sort(words);
        return words.get(0).length();
    }

    public static void main(String[] arguments) {
        long end = System.currentTimeMillis() + Long.parseLong(arguments[0]);
        for (long x = 1; System.currentTimeMillis() < end; ) x = hotLoop(x) + sortWords(x);
    }
}
