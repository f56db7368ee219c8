struct Point {
    float at[8];
};

KERNEL(256) nearest_centroid(IN(Point) points, size_t len, IN(Point) centroids, u32 count, OUT(u32) labels) {
    for (size_t i = grid_thread<256>(); i < len; i += gridDim.x * size_t{256}) {
        const Point point = points[i];
        u32 best = 0;
        float least = INFINITY;
        for (u32 label = 0; label < count; label++) {
            float distance = 0;
#pragma unroll
            for (int k = 0; k < 8; k++) {
                const float difference = point.at[k] - centroids[label].at[k];
                distance = fmaf(difference, difference, distance);
            }
            if (distance < least) best = label, least = distance;
        }
        labels[i] = best;
    }
}

// The search of Rust's slices, whose steps do not branch.
KERNEL(256) lower_bounds(IN(u32) keys, size_t count, IN(u32) queries, size_t len, OUT(u32) ranks) {
    for (size_t i = grid_thread<256>(); i < len; i += gridDim.x * size_t{256}) {
        const u32 query = queries[i];
        size_t base = 0;
        for (size_t size = count; size > 1; size -= size / 2) {
            if (keys[base + size / 2] < query) base += size / 2;
        }
        ranks[i] = count == 0 ? 0 : base + (keys[base] < query);
    }
}

struct alignas(16) Word {
    uint8_t letters[16];
};

KERNEL(128) edit_distance(IN(uint8_t) pattern, u32 count, IN(Word) words, size_t len, OUT(u32) distances) {
    for (size_t i = grid_thread<128>(); i < len; i += gridDim.x * size_t{128}) {
        const Word word = words[i];
        u32 row[17];
#pragma unroll
        for (int j = 0; j <= 16; j++) row[j] = j;
        for (u32 k = 0; k < count; k++) {
            const uint8_t letter = pattern[k];
            u32 diagonal = row[0]++;
#pragma unroll
            for (int j = 1; j <= 16; j++) {
                const u32 replaced = diagonal + (word.letters[j - 1] != letter);
                diagonal = row[j];
                row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
            }
        }
        distances[i] = row[16];
    }
}
