// Computes, sorts and allocates for the given number of milliseconds.
function hotLoop(x) {
    for (let i = 0; i < 400000; i++) x = Math.imul(x ^ (x >>> 7), 0x9e3779b9);
    return x;
}

function sortWords(x) {
    const words = Array.from({ length: 2000 }, (_, i) => Math.imul(x + i, 0x9e3779b9).toString(16));
    return JSON.stringify(words.sort()).length;
}

const end = Date.now() + Number(process.argv[2]);
for (let x = 1; Date.now() < end; ) x = hotLoop(x) + sortWords(x);
