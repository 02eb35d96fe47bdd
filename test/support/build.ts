/** The tests run the built package, as users do. */
export default async function setup() {
  await import("../../src/build/build.ts");
}
