#include "pipeline/config/scalar.h"
#include "tests/support/test.h"

TEST(numbers) {
    static const struct {
        const char *text;
        double value;
    } good[] = {{"1e3", 1000},         {"1_000", 1000},  {"010", 10},  {"+.5", 0.5},     {"5.", 5},
                {"\u22120.25", -0.25}, {" 1E-3 ", 1e-3}, {"0x1F", 31}, {"0.000_1", 1e-4}};
    double value = 0;
    for (int i = 0; i < COUNT(good); i++) {
        CHECK(scalar_number(good[i].text, &value) && value == good[i].value, "%s gave %g", good[i].text, value);
    }
    static const char *const bad[] = {"", ".", "-", "1,5", ".nan", "inf", "1e", "1 2", "0x", "_1", "1px", "--1"};
    for (int i = 0; i < COUNT(bad); i++) {
        CHECK(!scalar_number(bad[i], &value), "%s was taken", bad[i]);
    }
    // A digit far down still decides a tie.
    assert_true(scalar_number(TEXT("9007199254740993.%02000d", 1), &value) && value == 9007199254740994.0);
    assert_true(scalar_number(TEXT("9007199254740993.%02000d", 0), &value) && value == 9007199254740992.0);
}

TEST(whole_numbers_are_exact) {
    uint64_t whole = 0;
    assert_true(scalar_whole("18_446_744_073_709_551_615", &whole) && whole == UINT64_MAX);
    assert_true(scalar_whole("1.50e3", &whole) && whole == 1500);
    assert_true(scalar_whole("0", &whole) && whole == 0);
    assert_false(scalar_whole("18446744073709551616", &whole) || scalar_whole("0.5", &whole) ||
                 scalar_whole("-1", &whole));
    assert_false(scalar_whole("1e999999999", &whole) || scalar_whole("1e-999999999", &whole));
}

TEST(complex_numbers) {
    static const struct {
        const char *text;
        Complex value;
    } good[] = {{"2", {2, 0}},      {"-i", {0, -1}},  {"1 - 2.5 i", {1, -2.5}}, {"1e-3+2e+1j", {1e-3, 20}},
                {"(3i+1)", {1, 3}}, {"1+2*I", {1, 2}}};
    Complex value;
    for (int i = 0; i < COUNT(good); i++) {
        CHECK(scalar_complex(good[i].text, &value) && value.re == good[i].value.re && value.im == good[i].value.im,
              "%s", good[i].text);
    }
    static const char *const bad[] = {"", "1+2", "1 2i", "i+i", "1+", "1,2", "(1", "1+2i+3", ".i"};
    for (int i = 0; i < COUNT(bad); i++) {
        CHECK(!scalar_complex(bad[i], &value), "%s was taken", bad[i]);
    }
}

TEST(colours) {
    Pixel color;
    assert_true(scalar_color("#1aF", &color));
    expect_color(color, 0x11, 0xaa, 0xff, 255, 0);
    assert_true(scalar_color("Transparent", &color) && color.alpha == 0);
    assert_false(scalar_color("#12345", &color) || scalar_color("123456", &color) || scalar_color("#12g", &color) ||
                 scalar_color("", &color));
}
