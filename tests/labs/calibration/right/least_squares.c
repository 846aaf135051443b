#include "labs/addons/calibration.h"
struct line_fit { /* Start it as all zeros. */
    int points;
    double weight, mean_x, mean_y;
    double spread_xx, spread_xy; /* weighted sums of products about the means */
    double misfit;               /* the weighted sum of the squared distances from the line */
};
double line_fit_slope(const struct line_fit *fit);
#define PPM 1e6
static inline double absolute(double value)
{
    return value < 0 ? -value : value;
}

static inline double square_root(double value)
{
    __asm__("fldl %0; fsqrt; fstpl %0" : "+m"(value));
    return value;
}

void line_fit_add(struct line_fit *fit, double x, double y, double weight)
{
    double dx = x - fit->mean_x;
    double dy = y - fit->mean_y;
    /* The textbook finds the misfit as a difference of two nearly equal sums, and rounding would
     * ruin that difference. This form adds only how far the old line missed the new point. */
    if (fit->points >= 2) {
        double miss = dy - line_fit_slope(fit) * dx;
        fit->misfit += miss * miss / (1 / weight + 1 / fit->weight + dx * dx / fit->spread_xx);
    }
    double share = weight / (fit->weight + weight);
    fit->spread_xx += fit->weight * share * dx * dx;
    fit->spread_xy += fit->weight * share * dx * dy;
    fit->mean_x += share * dx;
    fit->mean_y += share * dy;
    fit->weight += weight;
    fit->points++;
}

double line_fit_slope(const struct line_fit *fit)
{
    return fit->spread_xy / fit->spread_xx;
}

double line_fit_error_ppm(const struct line_fit *fit)
{
    double freedom = fit->points - 2;
    if (freedom < 2)
        return PPM;
    double student_t = 1.96 + 2.4 / freedom + 4 / (freedom * freedom); /* within 4% */
    double standard_error = square_root(fit->misfit / freedom / fit->spread_xx);
    return student_t * standard_error / line_fit_slope(fit) * PPM;
}
struct calibration calibrate_tsc(const struct counter *reference)
{
    struct line_fit fit = {0};
    uint64_t last = reference->read(), start = rdtsc(), counts = 0;
    for (int equal = 0; fit.points < 80;) {
        uint64_t now = reference->read(), cycles = rdtsc() - start;
        equal = now == last ? equal + 1 : 0;
        if (equal > 100)
            return (struct calibration){.reference = reference->name};
        counts += (now - last) & reference->mask;
        last = now;
        if (counts > (fit.points + 1) * reference->hz / 1000)
            line_fit_add(&fit, counts, cycles, 1);
    }
    return (struct calibration){line_fit_slope(&fit) * reference->hz, line_fit_error_ppm(&fit) + 5,
                                80000, reference->name};
}
