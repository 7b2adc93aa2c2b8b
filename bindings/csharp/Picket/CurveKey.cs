using System;
using System.Collections.Generic;

namespace Picket
{
    /// <summary>
    /// Keys without slopes are joined by straight lines, and those with slopes as in Unity's AnimationCurve.
    /// </summary>
    public sealed class CurveKey
    {
        // With this weight at both ends, a Bezier piece is the Hermite piece that the core evaluates.
        const float Unweighted = 1f / 3;
        const double Tolerance = 0.0005;
        const int FewestSplits = 2, MostSplits = 10;

        internal readonly float[] Numbers;
        readonly float weightIn = Unweighted, weightOut = Unweighted;

        public CurveKey(float x, float y) { Numbers = new[] { x, y }; }

        /// <summary>A weight is the share of the piece's width that its tangent reaches across, from 0 to 1.</summary>
        public CurveKey(float x, float y, float slopeIn, float slopeOut, float weightIn = Unweighted,
            float weightOut = Unweighted)
        {
            if (!(weightIn >= 0 && weightIn <= 1)) throw new ArgumentOutOfRangeException(nameof(weightIn));
            if (!(weightOut >= 0 && weightOut <= 1)) throw new ArgumentOutOfRangeException(nameof(weightOut));
            Numbers = new[] { x, y, slopeIn, slopeOut };
            this.weightIn = weightIn;
            this.weightOut = weightOut;
        }

#if UNITY_5_3_OR_NEWER
        public static implicit operator CurveKey(UnityEngine.Keyframe key)
        {
            bool both = key.weightedMode == UnityEngine.WeightedMode.Both;
            return new CurveKey(key.time, key.value, key.inTangent, key.outTangent,
                both || key.weightedMode == UnityEngine.WeightedMode.In
                    ? UnityEngine.Mathf.Clamp01(key.inWeight)
                    : Unweighted,
                both || key.weightedMode == UnityEngine.WeightedMode.Out
                    ? UnityEngine.Mathf.Clamp01(key.outWeight)
                    : Unweighted);
        }
#endif

        // The core has no weights, so a weighted piece becomes a run of straight ones.
        internal static List<CurveKey> WithoutWeights(List<CurveKey> keys)
        {
            var plain = new List<CurveKey>();
            foreach (CurveKey key in keys)
            {
                var copy = new CurveKey(key);
                CurveKey last = plain.Count == 0 ? null : plain[plain.Count - 1];
                if (last != null && IsWeighted(last, copy))
                {
                    var points = new List<float[]>();
                    Flatten(Handles(last, copy, 0), Handles(last, copy, 1), 0, points);
                    foreach (float[] point in points)
                        if (point[0] > plain[plain.Count - 1].Numbers[0] && point[0] < copy.Numbers[0])
                            AddStraight(plain, new CurveKey(point[0], point[1], 0, 0));
                    AddStraight(plain, copy);
                }
                else
                    plain.Add(copy);
            }
            return plain;
        }

        CurveKey(CurveKey other)
        {
            Numbers = (float[])other.Numbers.Clone();
            weightIn = other.weightIn;
            weightOut = other.weightOut;
        }

        static bool IsWeighted(CurveKey left, CurveKey right) =>
            (left.weightOut != Unweighted || right.weightIn != Unweighted) && left.Numbers.Length == 4 &&
            right.Numbers.Length == 4 && right.Numbers[0] > left.Numbers[0] &&
            !float.IsInfinity(left.Numbers[3]) && !float.IsInfinity(right.Numbers[2]);

        static void AddStraight(List<CurveKey> keys, CurveKey next)
        {
            float[] a = keys[keys.Count - 1].Numbers, b = next.Numbers;
            a[3] = b[2] = (b[1] - a[1]) / (b[0] - a[0]);
            keys.Add(next);
        }

        // One coordinate of the piece's four control points: 0 for x, 1 for y.
        static double[] Handles(CurveKey left, CurveKey right, int axis)
        {
            float[] a = left.Numbers, b = right.Numbers;
            double width = (double)b[0] - a[0];
            return new[]
            {
                a[axis], a[axis] + width * left.weightOut * (axis == 0 ? 1 : a[3]),
                b[axis] - width * right.weightIn * (axis == 0 ? 1 : b[2]), b[axis],
            };
        }

        // A piece lies within its control points, so it is straight enough once they are close to its chord.
        static void Flatten(double[] x, double[] y, int splits, List<float[]> points)
        {
            Func<int, double> error = i => Math.Abs(y[i] - y[0] - (y[3] - y[0]) * (x[i] - x[0]) / (x[3] - x[0]));
            if (splits == MostSplits || splits >= FewestSplits && error(1) <= Tolerance && error(2) <= Tolerance)
            {
                points.Add(new[] { (float)x[3], (float)y[3] });
                return;
            }
            Flatten(Half(x, 0, 1), Half(y, 0, 1), splits + 1, points);
            double[] restX = Half(x, 3, -1), restY = Half(y, 3, -1);
            Array.Reverse(restX);
            Array.Reverse(restY);
            Flatten(restX, restY, splits + 1, points);
        }

        // The control points from one end to the middle.
        static double[] Half(double[] p, int end, int way)
        {
            double a = p[end], b = p[end + way], c = p[end + 2 * way], d = p[end + 3 * way];
            return new[] { a, (a + b) / 2, (a + 2 * b + c) / 4, (a + 3 * b + 3 * c + d) / 8 };
        }
    }
}
